"""Agent-GWO: a pack of candidates that moves toward its three best."""
