"""A whole class: from an LMS download to reports, an overview and a filled-in gradebook."""
