"""Pure geometry: a canvas in, blocks in reading order out. Distances are in ems unless a name says otherwise."""
