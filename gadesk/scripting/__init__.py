"""What a Python caller holds: results, figures, a search by ask and tell, and the types of recipes."""
