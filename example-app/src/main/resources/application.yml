spring:
  application:
    name: orders
  kafka:
    consumer:
      auto-offset-reset: earliest
      value-deserializer: org.springframework.kafka.support.serializer.JacksonJsonDeserializer
      properties:
        spring.json.use.type.headers: false
        spring.json.value.default.type: com.example.orders.Order
    producer:
      value-serializer: org.springframework.kafka.support.serializer.JacksonJsonSerializer

asyncapi:
  kafka:
    operations:
      reserveStock:
        non-retryable: com.example.orders.UnknownProductException
        parallelism: 16

# The example has no authentication, so it serves this machine alone.
server:
  address: 127.0.0.1

management:
  endpoints:
    web:
      exposure:
        # deadletters also needs management.endpoint.deadletters.access
        include: health, asyncapi, deadletters, metrics
  endpoint:
    health:
      show-details: always
