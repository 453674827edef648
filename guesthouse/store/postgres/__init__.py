"""The store on a Postgres server, for a house with several machines. It needs the `postgres` extra."""
