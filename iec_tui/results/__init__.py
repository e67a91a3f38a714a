"""Files to take away: rows, rankings, models, figures and reports."""
