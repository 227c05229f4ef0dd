"""The pages of a class, for its students and its teacher."""
