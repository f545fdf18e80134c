"""Generated datasets that have a name. Every module here is imported when one is looked up."""
