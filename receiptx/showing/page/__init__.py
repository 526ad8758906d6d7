"""A bill beside its pages, in a browser: the page of `show --html`, on which `review` builds."""
