"""OPTiMACS: learn in which format each type of message between agents is best sent."""
