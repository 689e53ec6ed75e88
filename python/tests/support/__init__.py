"""What the tests share. Nothing here uses rxdb's own code, so it can say what rxdb should find."""
