"""What the product asks of the machine: files, the terminal and the network runtime."""
