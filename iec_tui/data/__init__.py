"""Tables: reading, storage, variables, the sample and spaces."""
