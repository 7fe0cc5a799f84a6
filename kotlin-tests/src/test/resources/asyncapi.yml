asyncapi: 3.0.0
info: { title: Kotlin, version: 1.0.0 }
channels:
  orders: { address: kotlin.orders }
operations:
  bill:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        groupId: plain
        x-error-topics: &chain
          addressTemplate: 'kotlin.${groupId}.${suffix}'
          retryTopics: 1
          x-retryDelays: [10ms]
          retry: { partitions: 1 }
          dlq: { partitions: 1 }
  ship:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        groupId: suspending
        x-error-topics: *chain
