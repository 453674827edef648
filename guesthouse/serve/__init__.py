"""`guesthouse serve`: the front end through which guests reach the desk themselves."""
