"""Forms, built from the Inputs that Settings declare."""
