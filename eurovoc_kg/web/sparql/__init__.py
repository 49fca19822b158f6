"""The SPARQL 1.1 Protocol, answered by worker processes that can be killed."""
