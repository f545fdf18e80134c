"""Graphs, tasks, the method protocols, registries and specs: what every other part builds on."""
