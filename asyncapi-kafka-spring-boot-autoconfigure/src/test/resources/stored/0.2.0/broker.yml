# Every record and group offset that version 0.2.0 (commit 5b1ddc6) left on a broker.
# Never edit the data: later releases must go on reading it.
#
# Six listeners ran on that version's jar with the asyncapi.yml beside this file, and treated each
# record as its value says. Retries that have run did so with their delay shortened to 10 ms.
#   entries  The application was stopped while keys were blocked.
#   mails    The listener returned futures, and never completed those of the unfinished records.
#   orders   The application was stopped while retries waited.
#   refunds  The retry group was deleted, and the next start noted the loss and ran nothing.
#   parcels  DeadLetters replayed, discarded and restored letters. The broker compacted the journal.
#   payouts  A replay ran in transactions, and its JVM halted in the call for "interrupted".
#            The journal has "paid-1", and only the receipt has "paid-2" and "paid-3".
# The broker's contents were then dumped. Bytes are text, or hexadecimal after "0x".
offsets:
  - { group: billing, topic: orders, partition: 0, offset: 4, metadata: "" }
  - { group: billing.retry, topic: orders.retry-0, partition: 0, offset: 2, metadata: "" }
  - { group: billing.retry, topic: orders.retry-1, partition: 0, offset: 0, metadata: "" }
  - { group: ledger, topic: entries, partition: 0, offset: 2, metadata: "v2 keys=d/tr0wip,2lb44n0+2@3.0,1p0sk94+6@2.8,zdei3c7@2.9" }
  - { group: ledger.retry, topic: entries.retry-0, partition: 0, offset: 3, metadata: "" }
  - { group: ledger.retry, topic: entries.retry-1, partition: 0, offset: 2, metadata: "" }
  - { group: mailing, topic: mails, partition: 0, offset: 1, metadata: "v2 done=1+2,2+1" }
  - { group: paying, topic: payouts, partition: 0, offset: 6, metadata: "" }
  - { group: paying.dlq, topic: payouts.journal, partition: 0, offset: 0, metadata: "r2 DCiqwuMwTGGBjPsHMP3jKg 0:2,1" }
  - { group: refunding, topic: refunds, partition: 0, offset: 3, metadata: "" }
  - { group: refunding.retry, topic: refunds.retry-0, partition: 0, offset: 0, metadata: "v2 doubt=3/myemyl57" }
  - { group: shipping, topic: parcels, partition: 0, offset: 7, metadata: "" }
topics:
  - name: entries
    id: "iHV0cNd3R8WixP8t6xZi9A"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907270391, key: "ann", value: "fine-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798907270627, key: "bob", value: "dead", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798907280722, key: "cat", value: "doomed-waiting-for-third", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798907280879, key: "ann", value: "fine-2", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798907281037, key: "cat", value: "behind-doomed", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 5, timestamp: 1798907288149, key: "dan", value: "fine-3", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 6, timestamp: 1798907288308, key: "dan", value: "waiting-for-second", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 7, timestamp: 1798907288465, key: "bob", value: "fine-4", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 8, timestamp: 1798907288622, key: "dan", value: "behind-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 9, timestamp: 1798907288779, key: null, value: "fine-5", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 10, timestamp: 1798907288937, key: null, value: "waiting-without-key", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 11, timestamp: 1798907289094, key: "ann", value: "fine-6", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 12, timestamp: 1798907289251, key: "dan", value: "behind-2", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 13, timestamp: 1798907289409, key: "eve", value: "waiting-alone", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 14, timestamp: 1798907289566, key: "ann", value: "fine-7", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 15, timestamp: 1798907309033, key: "dan", value: "unread-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 16, timestamp: 1798907309196, key: "ann", value: "unread-2", headers: { tag: "0x00ff" } }
  - name: entries.dlq
    id: "J3ItoCMMQ822b2aSEfmzNw"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907270751, key: "bob", value: "dead", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d73a95e3", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73a95e3", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000004", retry_topic-backoff-timestamp: "0x01a2d73a965a" } }
  - name: entries.retry-0
    id: "wJ6LbeCOSNyhCi4B1hNpUg"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907270694, key: "bob", value: "dead", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d73a95e3", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73a95e3", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a960b", asyncapi_ordered: "key" } }
      - { partition: 0, offset: 1, timestamp: 1798907280741, key: "cat", value: "doomed-waiting-for-third", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d73abd52", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73abd52", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73abd69", asyncapi_ordered: "key" } }
      - { partition: 0, offset: 2, timestamp: 1798907288338, key: "dan", value: "waiting-for-second", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000006", kafka_original-timestamp: "0x000001a2d73adaf4", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73adaf4", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d771c97d", asyncapi_ordered: "key" } }
      - { partition: 0, offset: 3, timestamp: 1798907288946, key: null, value: "waiting-without-key", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x000000000000000a", kafka_original-timestamp: "0x000001a2d73add69", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73add69", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d771cbf3" } }
      - { partition: 0, offset: 4, timestamp: 1798907289418, key: "eve", value: "waiting-alone", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x000000000000000d", kafka_original-timestamp: "0x000001a2d73adf41", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73adf41", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d771cdca", asyncapi_ordered: "key" } }
  - name: entries.retry-1
    id: "idxQfs89Qt6Yp3RsYLlZig"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907270726, key: "bob", value: "dead", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d73a95e3", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73a95e3", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000003", retry_topic-backoff-timestamp: "0x01a2d73a9644", asyncapi_ordered: "key" } }
      - { partition: 0, offset: 1, timestamp: 1798907280762, key: "cat", value: "doomed-waiting-for-third", headers: {
          tag: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d73abd52", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d73abd52", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.post(Shop.java:16)\n\t... 37 more\n", retry_topic-attempts: "0x00000003", retry_topic-backoff-timestamp: "0x01a2d771abf1", asyncapi_ordered: "key" } }
  - name: mails
    id: "S3jBbPRRQVqnqOQPgtmd0Q"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907290041, key: "fine-1", value: "fine-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798907290199, key: "unfinished-1", value: "unfinished-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798907290357, key: "fine-2", value: "fine-2", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798907290518, key: "fine-3", value: "fine-3", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798907290680, key: "unfinished-2", value: "unfinished-2", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 5, timestamp: 1798907290842, key: "unfinished-3", value: "unfinished-3", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 6, timestamp: 1798907291003, key: "fine-4", value: "fine-4", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 7, timestamp: 1798907309354, key: "unread", value: "unread", headers: { tag: "0x00ff" } }
  - name: mails.dlq
    id: "MHm5E5E6RliCSQKLoy2Wvg"
    partitions: 1
    records: []
  - name: orders
    id: "J5KD7bFSReubRCqliZ2THg"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907270806, key: "fine", value: "fine", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798907270967, key: "finished", value: "finished", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798907281195, key: "doomed-waiting-for-third", value: "doomed-waiting-for-third", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798907289725, key: "waiting-for-second", value: "waiting-for-second", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798907309511, key: "unread", value: "unread", headers: { tag: "0x00ff" } }
  - name: orders.dlq
    id: "of94zIG2TiCdmDsFu4QNbQ"
    partitions: 1
    records: []
  - name: orders.retry-0
    id: "4cmAvUY_TJqm8UghWhSHJA"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907270999, key: "finished", value: "finished", headers: {
          tag: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d73a9737", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d73a9737", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.bill(Shop.java:17)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9750" } }
      - { partition: 0, offset: 1, timestamp: 1798907281209, key: "doomed-waiting-for-third", value: "doomed-waiting-for-third", headers: {
          tag: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d73abf2b", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d73abf2b", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.bill(Shop.java:17)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73abf40" } }
      - { partition: 0, offset: 2, timestamp: 1798907289744, key: "waiting-for-second", value: "waiting-for-second", headers: {
          tag: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000003", kafka_original-timestamp: "0x000001a2d73ae07d", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d73ae07d", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.bill(Shop.java:17)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d771cf08" } }
  - name: orders.retry-1
    id: "y49L06cdRmCHDRuuUSDhLA"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907281223, key: "doomed-waiting-for-third", value: "doomed-waiting-for-third", headers: {
          tag: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d73abf2b", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d73abf2b", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.bill(Shop.java:17)\n\t... 37 more\n", retry_topic-attempts: "0x00000003", retry_topic-backoff-timestamp: "0x01a2d771adc4" } }
  - name: parcels
    id: "0ZsTX9iYQm6nS7Nid_fiSg"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907271461, key: "pending", value: "pending", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798907271623, key: "replayed-1", value: "replayed-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798907271797, key: "discarded", value: "discarded", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798907271956, key: "restored", value: "restored", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798907272120, key: "failed-again", value: "failed-again", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 5, timestamp: 1798907272281, key: "replayed-2", value: "replayed-2", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 6, timestamp: 1798907272446, key: "sent-by-hand", value: "sent-by-hand", headers: { tag: "0x00ff" } }
  - name: parcels.dlq
    id: "2c34c8TVSqmZXZjSwjPvjQ"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907271495, key: "pending", value: "pending", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000000", kafka_original-timestamp: "0x000001a2d73a9925", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a9925", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9937" } }
      - { partition: 0, offset: 1, timestamp: 1798907271649, key: "replayed-1", value: "replayed-1", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d73a99c7", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a99c7", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a99dd" } }
      - { partition: 0, offset: 2, timestamp: 1798907271807, key: "discarded", value: "discarded", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d73a9a75", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a9a75", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9a7f" } }
      - { partition: 0, offset: 3, timestamp: 1798907271973, key: "restored", value: "restored", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000003", kafka_original-timestamp: "0x000001a2d73a9b14", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a9b14", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9b25" } }
      - { partition: 0, offset: 4, timestamp: 1798907272134, key: "failed-again", value: "failed-again", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000004", kafka_original-timestamp: "0x000001a2d73a9bb8", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a9bb8", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9bc6" } }
      - { partition: 0, offset: 5, timestamp: 1798907272302, key: "replayed-2", value: "replayed-2", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000005", kafka_original-timestamp: "0x000001a2d73a9c59", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a9c59", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9c6e" } }
      - { partition: 0, offset: 6, timestamp: 1798907272456, key: "sent-by-hand", value: "sent-by-hand", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000006", kafka_original-timestamp: "0x000001a2d73a9cfe", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a9cfe", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9d08" } }
      - { partition: 0, offset: 7, timestamp: 1798907275766, key: "failed-again", value: "failed-again", headers: {
          tag: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000004", kafka_original-timestamp: "0x000001a2d73a9bb8", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d73a9bb8", kafka_dlq-replays: "0x00000001", kafka_dlq-first-failure: "0x000001a2d73a9bc6", kafka_dlq-previous: "0:4", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.ship(Shop.java:19)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73aa9f1" } }
  - name: parcels.journal
    id: "5STYxZ0wTmiQauamcvWsvA"
    partitions: 1
    config: { cleanup.policy: compact, message.timestamp.type: LogAppendTime }
    records:
      - { partition: 0, offset: 0, timestamp: 1798907275663, key: "2/action/GtbJLIVtRsODp8quh2xlzw",
          value: '{"dlq":"parcels.dlq","dlqId":"2c34c8TVSqmZXZjSwjPvjQ","topic":"parcels","groupId":"shipping","action":"replay","principal":"alice","reason":"The carrier is back","startedAt":"2027-01-02T16:27:55.629492296Z","selection":{"offsets":"0:1,0:4-5"}}', headers: {} }
      - { partition: 0, offset: 3, timestamp: 1798907275770, key: "2/progress/GtbJLIVtRsODp8quh2xlzw",
          value: '{"state":"running","records":2,"total":3,"succeeded":2,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 4, timestamp: 1798907275798, key: "2/marks/GtbJLIVtRsODp8quh2xlzw/0/0",
          value: '{"dlqId":"2c34c8TVSqmZXZjSwjPvjQ","partition":0,"start":0,"bitmap":"Mg=="}', headers: {} }
      - { partition: 0, offset: 5, timestamp: 1798907275803, key: "2/end/GtbJLIVtRsODp8quh2xlzw",
          value: '{"state":"done","records":3,"total":3,"succeeded":2,"failed":1,"problem":null}', headers: {} }
      - { partition: 0, offset: 6, timestamp: 1798907275837, key: "2/action/BzUSstYnTECJRakrMAVixg",
          value: '{"dlq":"parcels.dlq","dlqId":"2c34c8TVSqmZXZjSwjPvjQ","topic":"parcels","groupId":"shipping","action":"discard","principal":"bob","reason":"Test parcels","startedAt":"2027-01-02T16:27:55.836086556Z","selection":{"offsets":"0:2-3"}}', headers: {} }
      - { partition: 0, offset: 7, timestamp: 1798907275842, key: "2/progress/BzUSstYnTECJRakrMAVixg",
          value: '{"state":"running","records":0,"total":0,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 8, timestamp: 1798907275850, key: "2/marks/BzUSstYnTECJRakrMAVixg/0/0",
          value: '{"dlqId":"2c34c8TVSqmZXZjSwjPvjQ","partition":0,"start":0,"bitmap":"DA=="}', headers: {} }
      - { partition: 0, offset: 9, timestamp: 1798907275854, key: "2/end/BzUSstYnTECJRakrMAVixg",
          value: '{"state":"done","records":2,"total":2,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 10, timestamp: 1798907275880, key: "2/action/ipcgTBZtRFaHAoGQRuo6ng",
          value: '{"dlq":"parcels.dlq","dlqId":"2c34c8TVSqmZXZjSwjPvjQ","topic":"parcels","groupId":"shipping","action":"restore","principal":"alice","reason":"That one was real","startedAt":"2027-01-02T16:27:55.879170906Z","selection":{"offsets":"0:3"}}', headers: {} }
      - { partition: 0, offset: 11, timestamp: 1798907275886, key: "2/progress/ipcgTBZtRFaHAoGQRuo6ng",
          value: '{"state":"running","records":0,"total":0,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 12, timestamp: 1798907275896, key: "2/marks/ipcgTBZtRFaHAoGQRuo6ng/0/0",
          value: '{"dlqId":"2c34c8TVSqmZXZjSwjPvjQ","partition":0,"start":0,"bitmap":"CA=="}', headers: {} }
      - { partition: 0, offset: 13, timestamp: 1798907275901, key: "2/end/ipcgTBZtRFaHAoGQRuo6ng",
          value: '{"state":"done","records":1,"total":1,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 14, timestamp: 1798907301586, key: "2/action/_yRb2w7ZTq2wzLWtSd4xIQ",
          value: '{"dlq":"parcels.dlq","dlqId":"2c34c8TVSqmZXZjSwjPvjQ","topic":"parcels","groupId":"shipping","action":"discard","principal":"bob","reason":"Sent by hand","startedAt":"2027-01-02T16:28:21.575562056Z","selection":{"offsets":"0:6"}}', headers: {} }
      - { partition: 0, offset: 15, timestamp: 1798907301604, key: "2/progress/_yRb2w7ZTq2wzLWtSd4xIQ",
          value: '{"state":"running","records":0,"total":0,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 16, timestamp: 1798907301615, key: "2/marks/_yRb2w7ZTq2wzLWtSd4xIQ/0/0",
          value: '{"dlqId":"2c34c8TVSqmZXZjSwjPvjQ","partition":0,"start":0,"bitmap":"QA=="}', headers: {} }
      - { partition: 0, offset: 17, timestamp: 1798907301620, key: "2/end/_yRb2w7ZTq2wzLWtSd4xIQ",
          value: '{"state":"done","records":1,"total":1,"succeeded":0,"failed":0,"problem":null}', headers: {} }
  - name: payouts
    id: "YFg93AxZTqWvYNTPWx4VCQ"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907272610, key: "paid-1", value: "paid-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798907272771, key: "unselected", value: "unselected", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798907272932, key: "paid-2", value: "paid-2", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798907273098, key: "paid-3", value: "paid-3", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798907273257, key: "interrupted", value: "interrupted", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 5, timestamp: 1798907273417, key: "unreached", value: "unreached", headers: { tag: "0x00ff" } }
  - name: payouts.dlq
    id: "EBluR0kRQGiU2FX6BJFe1A"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907272636, key: "paid-1", value: "paid-1", headers: {
          tag: "0x00ff", kafka_original-topic: "payouts", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000000", kafka_original-timestamp: "0x000001a2d73a9da2", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "paying", retry_topic-original-timestamp: "0x01a2d73a9da2", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop.pay(Shop.java:22)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9db1" } }
      - { partition: 0, offset: 1, timestamp: 1798907272783, key: "unselected", value: "unselected", headers: {
          tag: "0x00ff", kafka_original-topic: "payouts", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d73a9e43", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "paying", retry_topic-original-timestamp: "0x01a2d73a9e43", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop.pay(Shop.java:22)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9e50" } }
      - { partition: 0, offset: 2, timestamp: 1798907272948, key: "paid-2", value: "paid-2", headers: {
          tag: "0x00ff", kafka_original-topic: "payouts", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d73a9ee4", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "paying", retry_topic-original-timestamp: "0x01a2d73a9ee4", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop.pay(Shop.java:22)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9ef4" } }
      - { partition: 0, offset: 3, timestamp: 1798907273111, key: "paid-3", value: "paid-3", headers: {
          tag: "0x00ff", kafka_original-topic: "payouts", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000003", kafka_original-timestamp: "0x000001a2d73a9f8a", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "paying", retry_topic-original-timestamp: "0x01a2d73a9f8a", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop.pay(Shop.java:22)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9f97" } }
      - { partition: 0, offset: 4, timestamp: 1798907273268, key: "interrupted", value: "interrupted", headers: {
          tag: "0x00ff", kafka_original-topic: "payouts", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000004", kafka_original-timestamp: "0x000001a2d73aa029", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "paying", retry_topic-original-timestamp: "0x01a2d73aa029", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop.pay(Shop.java:22)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73aa035" } }
      - { partition: 0, offset: 5, timestamp: 1798907273429, key: "unreached", value: "unreached", headers: {
          tag: "0x00ff", kafka_original-topic: "payouts", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000005", kafka_original-timestamp: "0x000001a2d73aa0c9", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "paying", retry_topic-original-timestamp: "0x01a2d73aa0c9", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop.pay(Shop.java:22)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73aa0d5" } }
  - name: payouts.journal
    id: "EwNQ3QZ5QQCNa6Bys9_EvQ"
    partitions: 1
    config: { cleanup.policy: compact, message.timestamp.type: LogAppendTime }
    records:
      - { partition: 0, offset: 0, timestamp: 1798907308014, key: "2/action/DCiqwuMwTGGBjPsHMP3jKg",
          value: '{"dlq":"payouts.dlq","dlqId":"EBluR0kRQGiU2FX6BJFe1A","topic":"payouts","groupId":"paying","action":"replay","principal":"carol","reason":"The bank is back","startedAt":"2027-01-02T16:28:27.932606646Z","selection":{"offsets":"0:0,0:2-5"}}', headers: {} }
      - { partition: 0, offset: 1, timestamp: 1798907308033, key: "2/progress/DCiqwuMwTGGBjPsHMP3jKg",
          value: '{"state":"running","records":0,"total":0,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 2, timestamp: 1798907308546, key: "2/progress/DCiqwuMwTGGBjPsHMP3jKg",
          value: '{"state":"running","records":0,"total":5,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 3, timestamp: 1798907308611, key: "2/marks/DCiqwuMwTGGBjPsHMP3jKg/0/0",
          value: '{"dlqId":"EBluR0kRQGiU2FX6BJFe1A","partition":0,"start":0,"bitmap":"AQ=="}', headers: {} }
      - { partition: 0, offset: 4, timestamp: 1798907308617, key: "2/progress/DCiqwuMwTGGBjPsHMP3jKg",
          value: '{"state":"running","records":1,"total":5,"succeeded":1,"failed":0,"problem":null}', headers: {} }
  - name: refunds
    id: "S6LwfqtGSaiLJflCJZlnIg"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907271133, key: "finished-1", value: "finished-1", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798907271292, key: "finished-2", value: "finished-2", headers: { tag: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798907289883, key: "waiting", value: "waiting", headers: { tag: "0x00ff" } }
  - name: refunds.dlq
    id: "e54jt5gbRGieLjzdLzDbMw"
    partitions: 1
    records: []
  - name: refunds.retry-0
    id: "4beeS_99SZmDpCO3n7ierQ"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798907271160, key: "finished-1", value: "finished-1", headers: {
          tag: "0x00ff", kafka_original-topic: "refunds", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000000", kafka_original-timestamp: "0x000001a2d73a97dd", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "refunding", retry_topic-original-timestamp: "0x01a2d73a97dd", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.refund(Shop.java:18)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a97f6" } }
      - { partition: 0, offset: 1, timestamp: 1798907271306, key: "finished-2", value: "finished-2", headers: {
          tag: "0x00ff", kafka_original-topic: "refunds", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d73a987c", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "refunding", retry_topic-original-timestamp: "0x01a2d73a987c", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.refund(Shop.java:18)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d73a9895" } }
      - { partition: 0, offset: 2, timestamp: 1798907289899, key: "waiting", value: "waiting", headers: {
          tag: "0x00ff", kafka_original-topic: "refunds", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d73ae11b", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "refunding", retry_topic-original-timestamp: "0x01a2d73ae11b", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat shop.Shop.h(Shop.java:13)\n\tat shop.Shop$Most.refund(Shop.java:18)\n\t... 37 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d771cfa7" } }
