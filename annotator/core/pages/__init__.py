"""What every page shares: the navigation, forms, charts, paging and error pages."""
