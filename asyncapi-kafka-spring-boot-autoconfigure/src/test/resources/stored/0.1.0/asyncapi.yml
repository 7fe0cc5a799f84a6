asyncapi: 3.0.0
info: { title: Stored data, version: '1' }
channels:
  orders: { address: orders, bindings: { kafka: { partitions: 1 } } }
  refunds: { address: refunds, bindings: { kafka: { partitions: 1 } } }
  returns: { address: returns, bindings: { kafka: { partitions: 1 } } }
operations:
  bill:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        groupId: billing
        x-error-topics:
          addressTemplate: '${groupId}.${channel.address}.${suffix}'
          retryTopics: 2
          x-retryDelays: [10ms, 10ms]
          retry: { partitions: 1 }
          dlq: { partitions: 2 }
  refund:
    action: receive
    channel: { $ref: '#/channels/refunds' }
    bindings:
      kafka:
        groupId: billing
        x-error-topics:
          addressTemplate: '${groupId}.${channel.address}.${suffix}'
          retryTopics: 1
          x-retryDelays: [10ms]
          retry: { partitions: 1 }
          dlq: { x-address: shared.dlq, partitions: 1 }
  credit:
    action: receive
    channel: { $ref: '#/channels/returns' }
    bindings:
      kafka:
        groupId: billing
        x-error-topics:
          addressTemplate: '${groupId}.${channel.address}.${suffix}'
          dlq: { x-address: shared.dlq, partitions: 1 }
  restock:
    action: receive
    channel: { $ref: '#/channels/returns' }
    bindings:
      kafka:
        groupId: stock
        x-error-topics:
          addressTemplate: '${groupId}.${channel.address}.${suffix}'
          dlq: { x-address: shared.dlq, partitions: 1 }
