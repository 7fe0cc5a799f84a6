asyncapi: 3.0.0
info: { title: Billing, version: 1.0.0 }
channels:
  orders:
    address: shop.orders
  billing.invoices:
    address: billing.invoices
    bindings:
      kafka:
        partitions: 6
        replicas: 3
        topicConfiguration:
          cleanup.policy: [compact, delete]
  audit:
    address: audit.{region}
operations:
  billOrder:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        groupId: { type: string, const: billing }
        x-principal: billing
        x-error-topics:
          addressTemplate: '${groupId}.${channel.address}.${suffix}'
          retryTopics: 2
          retrySuffixes: [retry-5s, retry-1m]
          retry: { $ref: 'shared/plans.yml#/components/x-error-topics/retry/small' }
          dlq: { x-address: platform.dlq }
  sendInvoice:
    action: send
    channel: { $ref: '#/channels/billing.invoices' }
    bindings:
      kafka:
        x-principal: billing
