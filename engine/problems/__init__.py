"""One problem per tab."""
