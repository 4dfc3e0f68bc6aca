import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def typology(source: opt.Source, machine: opt.Machine, csv: opt.Csv = None) -> Output:
    """List the languages of all total rankings."""
    languages = jaxot.typology(source.loaded, **machine.settings())
    return Output.of(languages, exports(languages, csv))
