asyncapi: 3.0.0
info: { title: Billing, version: 1.0.0 }
channels:
  orders:
    address: '{run}.orders'
    parameters: { run: {} }
    bindings: { kafka: { partitions: 2 } }
operations:
  billOrder:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        x-error-topics:
          addressTemplate: '${groupId}.${suffix}'
          retryTopics: 2
          retrySuffixes: [retry-100ms, retry-200ms]
          retry: { partitions: 1 }
          dlq: { partitions: 1 }
