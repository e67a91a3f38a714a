"""The genetic algorithm of Malinchik and Bonabeau, in plain numpy."""
