"""iLQG: the excitations that track a clip best, for a controller that knows the model."""
