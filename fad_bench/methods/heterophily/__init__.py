"""Networks for graphs in which fakes link to real accounts."""
