"""What every part of the package builds on. It imports none of them."""
