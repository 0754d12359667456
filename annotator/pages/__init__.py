"""What every page shares: charts, paging, figures and error pages."""
