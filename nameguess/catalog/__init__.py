"""Keep the labels of whole databases up to date, doing only what has changed."""
