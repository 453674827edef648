"""The nodes, and the conditional edges that leave them."""
