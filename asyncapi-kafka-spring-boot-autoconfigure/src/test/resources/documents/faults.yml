asyncapi: 3.0.0
info: { title: Fault suite, version: '1' }
channels:
  orders:
    address: '{run}.orders'
    parameters:
      run: {}
operations:
  bill:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        x-error-topics:
          addressTemplate: '${channel.address}.${suffix}'
          retryTopics: 2
          x-retryDelays: [100ms, 400ms]
