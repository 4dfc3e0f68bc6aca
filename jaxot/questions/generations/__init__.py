"""Which languages survive being handed on."""
