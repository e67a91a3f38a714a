"""The terminal app. Screens turn keys into calls; widgets only draw."""
