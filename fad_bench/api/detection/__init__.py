"""The parts of `detect`: choosing a method, scoring with it, and writing the results."""
