"""What the booking node does for each thing that a guest can want of it."""
