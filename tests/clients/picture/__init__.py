"""Makes the README's picture from a failover between the real clients. Run it with tests/clients/draw."""
