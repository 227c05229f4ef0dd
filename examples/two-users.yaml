# A long job has the server to itself until a short one arrives.
server:
  cores: 32
  memory_gb: 64
actors:
  - name: A
    work: 3200
    workers: 32
    worker_memory_gb: 1
    product_memory_gb: 4
  - name: B
    work: 320
    workers: 32
    start: 20
    worker_memory_gb: 1
    product_memory_gb: 4
