components:
  x-error-topics:
    retry:
      small: { partitions: 1 }
