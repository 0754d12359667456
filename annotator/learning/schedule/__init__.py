"""What runs next: `rules` decides, from the `facts` of a project, whenever `tick` asks."""
