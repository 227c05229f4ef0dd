# A batch queue with backfilling. Run it with: server-sim simulate examples/batch-queue.yaml
# "wide" needs every core, so it waits for "first". "short" fits in the gap, and goes ahead.
# "padded" is just as short, but requests so much time that it must wait.
name: Backfilling
server:
  cores: 32
policies:
  - kind: batch_queue
actors:
  - {name: first, work: 800, workers: 16}
  - {name: wide, work: 640, workers: 32, start: 5}
  - {name: padded, work: 160, workers: 8, start: 10, requested_time: 60}
  - {name: short, work: 160, workers: 8, start: 15}
