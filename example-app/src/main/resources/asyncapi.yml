asyncapi: 3.0.0
info:
  title: Orders
  version: 1.0.0
  description: Bills the shop's orders and reserves their stock.
defaultContentType: application/json

channels:
  orders:
    # Not sized here, so it is external: the platform provisions it.
    address: shop.orders
    messages:
      order: { $ref: '#/components/messages/Order' }
  invoices:
    # Sized here, so this service owns it and creates it.
    address: billing.invoices
    messages:
      invoice: { $ref: '#/components/messages/Invoice' }
    bindings:
      kafka:
        partitions: 3

operations:
  billOrder:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        groupId: { type: string, const: billing }
        x-principal: orders
        x-error-topics:
          addressTemplate: '${groupId}.__.${channel.address}.${suffix}'
          retryTopics: 2
          retrySuffixes: [retry-1s, retry-3s]
          retry: { partitions: 1 }
          dlq: { partitions: 1, topicConfiguration: { retention.ms: 2592000000 } }
  reserveStock:
    action: receive
    channel: { $ref: '#/channels/orders' }
    bindings:
      kafka:
        groupId: { type: string, const: stock }
        x-principal: orders
        x-error-topics:
          addressTemplate: '${groupId}.__.${channel.address}.${suffix}'
          retryTopics: 1
          retrySuffixes: [retry-10s]
          # A change to an order must not pass the order that it changes.
          x-ordering: key
          retry: { partitions: 1 }
          # The platform's DLQ, which other services share.
          dlq: { x-address: platform.dead-letters }
  sendInvoice:
    action: send
    channel: { $ref: '#/channels/invoices' }
    bindings:
      kafka:
        x-principal: orders

components:
  messages:
    Order:
      payload:
        type: object
        required: [id, sku, amount, currency, card]
        properties:
          id: { type: string }
          sku: { type: string }
          amount: { type: number }
          currency: { type: string }
          card: { type: string }
    Invoice:
      payload:
        type: object
        required: [orderId, euros]
        properties:
          orderId: { type: string }
          euros: { type: number }
