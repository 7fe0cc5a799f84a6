asyncapi: 3.0.0
info: { title: Stored data, version: '3' }
channels:
  entries: { address: entries, bindings: { kafka: { partitions: 1 } } }
  bookings: { address: bookings, bindings: { kafka: { partitions: 1 } } }
  orders: { address: orders, bindings: { kafka: { partitions: 1 } } }
  mails: { address: mails, bindings: { kafka: { partitions: 1 } } }
  parcels: { address: parcels, bindings: { kafka: { partitions: 1 } } }
operations:
  post:
    action: receive
    channel: { $ref: '#/channels/entries' }
    bindings:
      kafka:
        groupId: ledger
        x-error-topics:
          addressTemplate: '${channel.address}.${suffix}'
          retryTopics: 2
          x-retryDelays: [1h, 1h]
          x-retryTimeout: 24h
          x-ordering: key
          retry: { partitions: 1 }
          dlq: { partitions: 1 }
  book:
    action: receive
    channel: { $ref: '#/channels/bookings' }
    bindings:
      kafka:
        groupId: booking
        x-error-topics:
          addressTemplate: '${channel.address}.${suffix}'
          retryTopics: 1
          x-retryDelays: [1h]
          x-ordering: key
          retry: { partitions: 1 }
          dlq: { partitions: 1 }
  bill:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        groupId: billing
        x-error-topics:
          addressTemplate: '${channel.address}.${suffix}'
          retryTopics: 1
          x-retryDelays: [1h]
          x-maxAttempts: 4
          retry: { partitions: 1 }
          dlq: { partitions: 1 }
  mail:
    action: receive
    channel: { $ref: '#/channels/mails' }
    bindings:
      kafka:
        groupId: mailing
        x-error-topics:
          addressTemplate: '${channel.address}.${suffix}'
          retryTopics: 2
          x-retryDelays: [10ms, 10ms]
          x-retryGroups: '${groupId}-${suffix}'
          retry: { partitions: 1 }
          dlq: { partitions: 1 }
  ship:
    action: receive
    channel: { $ref: '#/channels/parcels' }
    bindings:
      kafka:
        groupId: shipping
        x-error-topics:
          addressTemplate: '${channel.address}.${suffix}'
          dlq: { partitions: 1 }
