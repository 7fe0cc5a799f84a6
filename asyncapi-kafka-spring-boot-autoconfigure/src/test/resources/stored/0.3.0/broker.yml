# Every record and group offset that version 0.3.0 left on a broker.
# Never edit the data: later releases must go on reading it.
#
# Five listeners ran with the asyncapi.yml beside this file, and treated each record as its value
# says. "down" found something unavailable. All operations but "ship" were then paused.
#   entries   Keys were blocked by retries and by a dependency. One record was given up.
#   bookings  The broker took only 400 characters of metadata, so the position is in the journal.
#   orders    Retries waited in a topic that is used again, around a finished one. It is throttled.
#   mails     A first attempt waited for a dependency in a retry topic that has a group of its own.
#   parcels   DeadLetters replayed letters, one with another value, and discarded one.
# The broker's contents were then dumped. Bytes are text, or hexadecimal after "0x".
offsets:
  - { group: billing, topic: orders, partition: 0, offset: 0, metadata: "v2 done=1+5 v3=0.HvinukLAR26XHTXiJ4ZYHg.6.AAYDFAAAAADKrP2d22iC3dsBAAEAHVVuc3VwcG9ydGVkT3BlcmF0aW9uRXhjZXB0aW9uAA.flslv1" }
  - { group: billing.retry, topic: orders.retry-0, partition: 0, offset: 1, metadata: "v2 done=1+1 v3=1.twg8ncBMQRmNdt77VRqzqA.1.AQICAQA.189q7fj" }
  - { group: booking, topic: bookings, partition: 0, offset: 0, metadata: "v2 done=6+1,5+1,5+1,5+1,5+1,5+1,5+1,5+1,5+1,5+1 v3=0.xVl0v10jSLKbSiDVtDCaJw.1p.McVHtg3VQ5q8jAk1Xd5SYg:1:0:0:3shogb.13ded1k" }
  - { group: booking.retry, topic: bookings.retry-0, partition: 0, offset: 1, metadata: "" }
  - { group: ledger, topic: entries, partition: 0, offset: 1, metadata: "v2 done=3+1,3+2 v3=1.BhOAGjhMTsq4KNqvhzp2ww.9.AQkDG1KAsMQDuLG1odto3KT9ndtoBxsg6zPHAsLntgP5pP2d22gHGFKAsMQLFAZK1C_98-4Ggt3bAQABAB1VbnN1cHBvcnRlZE9wZXJhdGlvbkV4Y2VwdGlvbgcYIOszxwcYBkrULwA.1btfz5s" }
  - { group: ledger.retry, topic: entries.retry-0, partition: 0, offset: 3, metadata: "" }
  - { group: ledger.retry, topic: entries.retry-1, partition: 0, offset: 1, metadata: "" }
  - { group: mailing, topic: mails, partition: 0, offset: 3, metadata: "" }
  - { group: mailing-retry-0, topic: mails.retry-0, partition: 0, offset: 0, metadata: "v2 v3=0.E4pplfkqRuKdYTayAOM5mg.1.AAEDXAAAAACU7_2d22iC3dsBAAEAHVVuc3VwcG9ydGVkT3BlcmF0aW9uRXhjZXB0aW9uAA.12t09m7" }
  - { group: mailing-retry-1, topic: mails.retry-1, partition: 0, offset: 0, metadata: "" }
  - { group: shipping, topic: parcels, partition: 0, offset: 5, metadata: "" }
  - { group: shipping.dlq, topic: parcels.dlq, partition: 0, offset: 0, metadata: "a3:1rne9uu:myfdd5ew" }
topics:
  - name: bookings
    id: "xVl0v10jSLKbSiDVtDCaJw"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951643480, key: "a", value: "waiting-first", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798951643490, key: "a", value: "behind-1", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798951643498, key: "a", value: "behind-2", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798951643506, key: "a", value: "behind-3", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798951643512, key: "a", value: "behind-4", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 5, timestamp: 1798951643523, key: "a", value: "behind-5", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 6, timestamp: 1798951643530, key: "b", value: "done-6", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 7, timestamp: 1798951643538, key: "a", value: "behind-7", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 8, timestamp: 1798951643549, key: "a", value: "behind-8", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 9, timestamp: 1798951643557, key: "a", value: "behind-9", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 10, timestamp: 1798951643564, key: "a", value: "behind-10", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 11, timestamp: 1798951643571, key: "a", value: "behind-11", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 12, timestamp: 1798951643578, key: "b", value: "done-12", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 13, timestamp: 1798951643585, key: "a", value: "behind-13", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 14, timestamp: 1798951643592, key: "a", value: "behind-14", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 15, timestamp: 1798951643601, key: "a", value: "behind-15", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 16, timestamp: 1798951643608, key: "a", value: "behind-16", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 17, timestamp: 1798951643615, key: "a", value: "behind-17", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 18, timestamp: 1798951643622, key: "b", value: "done-18", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 19, timestamp: 1798951643630, key: "a", value: "behind-19", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 20, timestamp: 1798951643637, key: "a", value: "behind-20", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 21, timestamp: 1798951643644, key: "a", value: "behind-21", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 22, timestamp: 1798951643651, key: "a", value: "behind-22", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 23, timestamp: 1798951643657, key: "a", value: "behind-23", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 24, timestamp: 1798951643664, key: "b", value: "done-24", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 25, timestamp: 1798951643673, key: "a", value: "behind-25", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 26, timestamp: 1798951643680, key: "a", value: "behind-26", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 27, timestamp: 1798951643687, key: "a", value: "behind-27", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 28, timestamp: 1798951643694, key: "a", value: "behind-28", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 29, timestamp: 1798951643702, key: "a", value: "behind-29", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 30, timestamp: 1798951643709, key: "b", value: "done-30", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 31, timestamp: 1798951643717, key: "a", value: "behind-31", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 32, timestamp: 1798951643724, key: "a", value: "behind-32", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 33, timestamp: 1798951643731, key: "a", value: "behind-33", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 34, timestamp: 1798951643738, key: "a", value: "behind-34", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 35, timestamp: 1798951643747, key: "a", value: "behind-35", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 36, timestamp: 1798951643755, key: "b", value: "done-36", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 37, timestamp: 1798951643762, key: "a", value: "behind-37", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 38, timestamp: 1798951643769, key: "a", value: "behind-38", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 39, timestamp: 1798951643777, key: "a", value: "behind-39", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 40, timestamp: 1798951643784, key: "a", value: "behind-40", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 41, timestamp: 1798951643791, key: "a", value: "behind-41", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 42, timestamp: 1798951643798, key: "b", value: "done-42", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 43, timestamp: 1798951643804, key: "a", value: "behind-43", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 44, timestamp: 1798951643811, key: "a", value: "behind-44", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 45, timestamp: 1798951643818, key: "a", value: "behind-45", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 46, timestamp: 1798951643825, key: "a", value: "behind-46", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 47, timestamp: 1798951643833, key: "a", value: "behind-47", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 48, timestamp: 1798951643841, key: "b", value: "done-48", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 49, timestamp: 1798951643847, key: "a", value: "behind-49", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 50, timestamp: 1798951643854, key: "a", value: "behind-50", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 51, timestamp: 1798951643861, key: "a", value: "behind-51", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 52, timestamp: 1798951643870, key: "a", value: "behind-52", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 53, timestamp: 1798951643877, key: "a", value: "behind-53", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 54, timestamp: 1798951643883, key: "b", value: "done-54", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 55, timestamp: 1798951643889, key: "a", value: "behind-55", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 56, timestamp: 1798951643896, key: "a", value: "behind-56", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 57, timestamp: 1798951643904, key: "a", value: "behind-57", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 58, timestamp: 1798951643910, key: "a", value: "behind-58", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 59, timestamp: 1798951643918, key: "a", value: "behind-59", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 60, timestamp: 1798951643924, key: "b", value: "done-60", headers: { trace-id: "0x00ff" } }
  - name: bookings.dlq
    id: "KPOZQ7EaRBS9q4m1lhBCyA"
    partitions: 1
    records: []
  - name: bookings.journal
    id: "k67mgpokStGqYpYRRvOPRQ"
    partitions: 1
    config: { cleanup.policy: compact, message.timestamp.type: LogAppendTime }
    records:
      - { partition: 0, offset: 0, timestamp: 1798951644092, key: "2/progress/position/McVHtg3VQ5q8jAk1Xd5SYg/0",
          value: "{}", headers: { chunk: "0x003d031941d0433002d8dfb4a1db68071841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d043300b1841d04330071841d04330071841d04330071841d04330071841d0433000" } }
      - { partition: 0, offset: 1, timestamp: 1798951654195, key: "2/progress/steering/I4SJ9ZMiSNKNwt321sKzjg",
          value: '{"dlq":"bookings.dlq","topic":"bookings","groupId":"booking","action":"PAUSE","principal":"alice","reason":"Year-end closing","rate":null,"total":0,"partitions":[],"selection":{}}', headers: {} }
      - { partition: 0, offset: 2, timestamp: 1798951654207, key: "2/progress/steering/I4SJ9ZMiSNKNwt321sKzjg/answer/ZKl4ScV4TXavxQ8UD8zZFw",
          value: '{"taken":0,"members":["consumer-booking-9-4d6c5273-02da-4e46-abc4-a5cc57e035d3","consumer-booking.retry-10-3fabc2ed-0f08-4a0d-8cf0-d84867baa9a3"],"finished":[]}', headers: {} }
      - { partition: 0, offset: 3, timestamp: 1798951654289, key: "2/progress/steering/I4SJ9ZMiSNKNwt321sKzjg/answer/ZKl4ScV4TXavxQ8UD8zZFw",
          value: '{"taken":0,"members":["consumer-booking-9-4d6c5273-02da-4e46-abc4-a5cc57e035d3","consumer-booking.retry-10-3fabc2ed-0f08-4a0d-8cf0-d84867baa9a3"],"finished":[]}', headers: {} }
  - name: bookings.retry-0
    id: "z9MuRi3xSEmeUlFDuAzKkQ"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951643507, key: "a",
          value: "waiting-first", headers: { trace-id: "0x00ff", kafka_original-topic: "bookings", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000000", kafka_original-timestamp: "0x000001a2d9dfa958", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "booking", retry_topic-original-timestamp: "0x01a2d9dfa958", kafka_dlq-first-failure: "0x000001a2d9dfa96b", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 30 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da1697ec", asyncapi_ordered: "key", asyncapi_topic_id: "xVl0v10jSLKbSiDVtDCaJw" } }
  - name: entries
    id: "BhOAGjhMTsq4KNqvhzp2ww"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951643313, key: "a", value: "done-1", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798951643402, key: "b", value: "doomed-waiting-for-third", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798951643414, key: "c", value: "waiting-two-hours", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798951643421, key: "b", value: "behind-doomed", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798951643428, key: "d", value: "done-2", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 5, timestamp: 1798951643437, key: "e", value: "down", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 6, timestamp: 1798951643445, key: "c", value: "behind-1", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 7, timestamp: 1798951643451, key: "e", value: "behind-down", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 8, timestamp: 1798951643459, key: "f", value: "waiting-given-up", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 9, timestamp: 1798951643467, key: "f", value: "done-once-freed", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 10, timestamp: 1798951655110, key: "c", value: "unread-1", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 11, timestamp: 1798951655122, key: "g", value: "unread-2", headers: { trace-id: "0x00ff" } }
  - name: entries.dlq
    id: "EVa8qvD5SUqD2YDA47_I4A"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951649268, key: "f",
          value: "waiting-given-up", headers: { trace-id: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000008", kafka_original-timestamp: "0x000001a2d9dfa943", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d9dfa943", kafka_dlq-first-failure: "0x000001a2d9dfa94c", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 30 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da1697cd", asyncapi_first_failure: "0x000001a2d9dfa94c" } }
  - name: entries.journal
    id: "xIYcf0PiSriz07lx04SJrQ"
    partitions: 1
    config: { cleanup.policy: compact, message.timestamp.type: LogAppendTime }
    records:
      - { partition: 0, offset: 0, timestamp: 1798951648585, key: "2/progress/steering/VR_09fvKS_igrTJ1y0XsTQ",
          value: '{"dlq":"entries.dlq","topic":"entries","groupId":"ledger","action":"RETRY_NOW","principal":"alice","reason":"Try again","rate":null,"total":1,"partitions":["entries-0"],"selection":{"key":"b"}}', headers: {} }
      - { partition: 0, offset: 1, timestamp: 1798951648586, key: "2/progress/steering/VR_09fvKS_igrTJ1y0XsTQ/records",
          value: '{"records":"eJxjYGBgZGBPzSspykwtZgABMacMf0f3rAzfkOJCE2-_wrKMqgKj8nIGkEIIYASxAGs8Cxo"}', headers: {} }
      - { partition: 0, offset: 2, timestamp: 1798951648720, key: "2/progress/steering/VR_09fvKS_igrTJ1y0XsTQ/answer/IpGlKj1XQn6vXZ6ahZ8ydA",
          value: '{"taken":0,"members":["consumer-ledger-7-95e78319-63be-473e-9af7-75c80741a52a","consumer-ledger.retry-8-7f206651-4dc7-401e-84ac-961117764876"],"finished":[]}', headers: {} }
      - { partition: 0, offset: 3, timestamp: 1798951648795, key: "2/progress/steering/VR_09fvKS_igrTJ1y0XsTQ/answer/IpGlKj1XQn6vXZ6ahZ8ydA",
          value: '{"taken":1,"members":["consumer-ledger-7-95e78319-63be-473e-9af7-75c80741a52a","consumer-ledger.retry-8-7f206651-4dc7-401e-84ac-961117764876"],"finished":["entries-0"]}', headers: {} }
      - { partition: 0, offset: 4, timestamp: 1798951648868, key: "2/progress/steering/VR_09fvKS_igrTJ1y0XsTQ/answer/IpGlKj1XQn6vXZ6ahZ8ydA",
          value: '{"taken":1,"members":["consumer-ledger-7-95e78319-63be-473e-9af7-75c80741a52a","consumer-ledger.retry-8-7f206651-4dc7-401e-84ac-961117764876"],"finished":["entries-0"]}', headers: {} }
      - { partition: 0, offset: 5, timestamp: 1798951649088, key: "2/progress/steering/ze_fP7ULQfG1j_gI1O64YQ",
          value: '{"dlq":"entries.dlq","topic":"entries","groupId":"ledger","action":"GIVE_UP","principal":"bob","reason":"Cancelled","rate":null,"total":1,"partitions":["entries-0"],"selection":{"offsets":"0:8"}}', headers: {} }
      - { partition: 0, offset: 6, timestamp: 1798951649089, key: "2/progress/steering/ze_fP7ULQfG1j_gI1O64YQ/records",
          value: '{"records":"eJxjYGBgZGBPzSspykwtZgABMacMf0f3rAzfkOJCE2-_wrKMqgKj8nIGkEII4ACxAGtfCyE"}', headers: {} }
      - { partition: 0, offset: 7, timestamp: 1798951649196, key: "2/progress/steering/ze_fP7ULQfG1j_gI1O64YQ/answer/IpGlKj1XQn6vXZ6ahZ8ydA",
          value: '{"taken":0,"members":["consumer-ledger-7-95e78319-63be-473e-9af7-75c80741a52a","consumer-ledger.retry-8-7f206651-4dc7-401e-84ac-961117764876"],"finished":[]}', headers: {} }
      - { partition: 0, offset: 8, timestamp: 1798951649196, key: "2/progress/steering/ze_fP7ULQfG1j_gI1O64YQ/answer/IpGlKj1XQn6vXZ6ahZ8ydA",
          value: '{"taken":0,"members":["consumer-ledger-7-95e78319-63be-473e-9af7-75c80741a52a","consumer-ledger.retry-8-7f206651-4dc7-401e-84ac-961117764876"],"finished":[]}', headers: {} }
      - { partition: 0, offset: 9, timestamp: 1798951649341, key: "2/progress/steering/ze_fP7ULQfG1j_gI1O64YQ/answer/IpGlKj1XQn6vXZ6ahZ8ydA",
          value: '{"taken":1,"members":["consumer-ledger-7-95e78319-63be-473e-9af7-75c80741a52a","consumer-ledger.retry-8-7f206651-4dc7-401e-84ac-961117764876"],"finished":["entries-0"]}', headers: {} }
      - { partition: 0, offset: 10, timestamp: 1798951653868, key: "2/progress/steering/NTaABPGkSWiRzUcCQdg9jg",
          value: '{"dlq":"entries.dlq","topic":"entries","groupId":"ledger","action":"PAUSE","principal":"alice","reason":"Year-end closing","rate":null,"total":0,"partitions":[],"selection":{}}', headers: {} }
      - { partition: 0, offset: 11, timestamp: 1798951654002, key: "2/progress/steering/NTaABPGkSWiRzUcCQdg9jg/answer/IpGlKj1XQn6vXZ6ahZ8ydA",
          value: '{"taken":0,"members":["consumer-ledger-7-95e78319-63be-473e-9af7-75c80741a52a","consumer-ledger.retry-8-7f206651-4dc7-401e-84ac-961117764876"],"finished":[]}', headers: {} }
  - name: entries.retry-0
    id: "6HHTV12NQkKAlKqXCvjECQ"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951643462, key: "b",
          value: "doomed-waiting-for-third", headers: { trace-id: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d9dfa90a", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d9dfa90a", kafka_dlq-first-failure: "0x000001a2d9dfa92e", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 30 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da1697af", asyncapi_first_failure: "0x000001a2d9dfa92e", asyncapi_ordered: "key", asyncapi_topic_id: "BhOAGjhMTsq4KNqvhzp2ww" } }
      - { partition: 0, offset: 1, timestamp: 1798951643463, key: "c",
          value: "waiting-two-hours", headers: { trace-id: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d9dfa916", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d9dfa916", kafka_dlq-first-failure: "0x000001a2d9dfa93c", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-listener-fqcn: "io.github.asyncapikafka.retry.RetryAfterException", kafka_exception-message: "Retry after 2h; Declined", kafka_exception-stacktrace: "io.github.asyncapikafka.retry.RetryAfterException: Retry after 2h\nCaused by: java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:63)\n\t... 30 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da4d863d", asyncapi_delay: "0x00000000006ddd00", asyncapi_first_failure: "0x000001a2d9dfa93c", asyncapi_ordered: "key", asyncapi_topic_id: "BhOAGjhMTsq4KNqvhzp2ww" } }
      - { partition: 0, offset: 2, timestamp: 1798951643468, key: "f",
          value: "waiting-given-up", headers: { trace-id: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000008", kafka_original-timestamp: "0x000001a2d9dfa943", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d9dfa943", kafka_dlq-first-failure: "0x000001a2d9dfa94c", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 30 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da1697cd", asyncapi_first_failure: "0x000001a2d9dfa94c", asyncapi_ordered: "key", asyncapi_topic_id: "BhOAGjhMTsq4KNqvhzp2ww" } }
  - name: entries.retry-1
    id: "aTbi2DWqSCiQW0v3TKCaVw"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951648734, key: "b",
          value: "doomed-waiting-for-third", headers: { trace-id: "0x00ff", kafka_original-topic: "entries", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d9dfa90a", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "ledger", retry_topic-original-timestamp: "0x01a2d9dfa90a", kafka_dlq-first-failure: "0x000001a2d9dfa92e", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000003", retry_topic-backoff-timestamp: "0x01a2da16ac5c", asyncapi_first_failure: "0x000001a2d9dfa92e", asyncapi_ordered: "key", asyncapi_topic_id: "BhOAGjhMTsq4KNqvhzp2ww" } }
  - name: mails
    id: "2NCuhiC3S0CEB8ikQdQ0cA"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951643979, key: "a", value: "done-1", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798951643987, key: "b", value: "doomed-down", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798951643995, key: "c", value: "done-2", headers: { trace-id: "0x00ff" } }
  - name: mails.dlq
    id: "ZbezIRd9QXWceb5jStoxNQ"
    partitions: 1
    records: []
  - name: mails.journal
    id: "M9PzQaK4TPaL80d9EcS6Dg"
    partitions: 1
    config: { cleanup.policy: compact, message.timestamp.type: LogAppendTime }
    records:
      - { partition: 0, offset: 0, timestamp: 1798951654805, key: "2/progress/steering/gxT8Fbz8TtW5m4cZHFLo_A",
          value: '{"dlq":"mails.dlq","topic":"mails","groupId":"mailing","action":"PAUSE","principal":"alice","reason":"Year-end closing","rate":null,"total":0,"partitions":[],"selection":{}}', headers: {} }
      - { partition: 0, offset: 1, timestamp: 1798951654937, key: "2/progress/steering/gxT8Fbz8TtW5m4cZHFLo_A/answer/GeKK6D16R_Ga2PnBevCpUg",
          value: '{"taken":0,"members":["consumer-mailing-1-6addd472-34c2-4bc5-a11e-c440a22b9488","consumer-mailing-retry-0-2-1343b93e-fc72-442c-80d3-45b3c6bc7554","consumer-mailing-retry-1-3-3aaae8f6-5293-475e-824c-c272680edc82"],"finished":[]}', headers: {} }
  - name: mails.retry-0
    id: "E4pplfkqRuKdYTayAOM5mg"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951644001, key: "b",
          value: "doomed-down", headers: { trace-id: "0x00ff", kafka_original-topic: "mails", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d9dfab53", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "mailing", retry_topic-original-timestamp: "0x01a2d9dfab53", kafka_dlq-first-failure: "0x000001a2d9dfab5d", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.UnsupportedOperationException", kafka_exception-message: "Come back later", kafka_exception-stacktrace: "java.lang.UnsupportedOperationException: Come back later\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:62)\n\t... 29 more\n", retry_topic-attempts: "0x00000001", retry_topic-backoff-timestamp: "0x01a2d9dfaf46", asyncapi_delay: "0x00000000000003e8" } }
  - name: mails.retry-1
    id: "wywGAPwHQ7GfPbnKZbmzEw"
    partitions: 1
    records: []
  - name: orders
    id: "HvinukLAR26XHTXiJ4ZYHg"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951643932, key: "a", value: "down", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798951643939, key: "b", value: "done-1", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798951643946, key: "c", value: "doomed-waiting-for-third", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798951643953, key: "d", value: "done-2", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798951643960, key: "e", value: "waiting-for-second", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 5, timestamp: 1798951643969, key: "f", value: "waiting-until-mended", headers: { trace-id: "0x00ff" } }
  - name: orders.dlq
    id: "FyyOnW9TQtKID1CN31C14A"
    partitions: 1
    records: []
  - name: orders.journal
    id: "31K7XUzBSDCNvNkWSDY1fQ"
    partitions: 1
    config: { cleanup.policy: compact, message.timestamp.type: LogAppendTime }
    records:
      - { partition: 0, offset: 0, timestamp: 1798951649603, key: "2/progress/steering/3SP2VUSKRQeBjsoWib1_qw",
          value: '{"dlq":"orders.dlq","topic":"orders","groupId":"billing","action":"RETRY_NOW","principal":"alice","reason":null,"rate":null,"total":1,"partitions":["orders.retry-0-0"],"selection":{"key":"c"}}', headers: {} }
      - { partition: 0, offset: 1, timestamp: 1798951649603, key: "2/progress/steering/3SP2VUSKRQeBjsoWib1_qw/records",
          value: '{"records":"eJxjYGBgZODLL0pJLSrWK0otKarUNWAAAbGS8nSLvGQn38CgXL-UEnPzsKDCqkJHBpB6JAAA84MNSg"}', headers: {} }
      - { partition: 0, offset: 2, timestamp: 1798951649697, key: "2/progress/steering/3SP2VUSKRQeBjsoWib1_qw/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":1,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":[]}', headers: {} }
      - { partition: 0, offset: 3, timestamp: 1798951649878, key: "2/progress/steering/3sRD5_LYSMynd0Kx25IXng",
          value: '{"dlq":"orders.dlq","topic":"orders","groupId":"billing","action":"RETRY_NOW","principal":"alice","reason":null,"rate":null,"total":1,"partitions":["orders.retry-0-0"],"selection":{"key":"f"}}', headers: {} }
      - { partition: 0, offset: 4, timestamp: 1798951649878, key: "2/progress/steering/3sRD5_LYSMynd0Kx25IXng/records",
          value: '{"records":"eJxjYGBgZODLL0pJLSrWK0otKarUNWAAAbGS8nSLvGQn38CgXL-UEnPzsKDCqkJHBpB6CGACEQDzjQ1M"}', headers: {} }
      - { partition: 0, offset: 5, timestamp: 1798951649998, key: "2/progress/steering/3sRD5_LYSMynd0Kx25IXng/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":1,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":["orders.retry-0-0"]}', headers: {} }
      - { partition: 0, offset: 6, timestamp: 1798951650000, key: "2/progress/steering/3SP2VUSKRQeBjsoWib1_qw/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":1,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":["orders.retry-0-0"]}', headers: {} }
      - { partition: 0, offset: 7, timestamp: 1798951650007, key: "2/progress/steering/3sRD5_LYSMynd0Kx25IXng/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":1,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":["orders.retry-0-0"]}', headers: {} }
      - { partition: 0, offset: 8, timestamp: 1798951650007, key: "2/progress/steering/3SP2VUSKRQeBjsoWib1_qw/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":1,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":["orders.retry-0-0"]}', headers: {} }
      - { partition: 0, offset: 9, timestamp: 1798951650189, key: "2/progress/steering/LwfZerNsRsWE9p3wnzFbYQ",
          value: '{"dlq":"orders.dlq","topic":"orders","groupId":"billing","action":"THROTTLE","principal":"carol","reason":"The bank is slow","rate":500.0,"total":0,"partitions":[],"selection":{}}', headers: {} }
      - { partition: 0, offset: 10, timestamp: 1798951650201, key: "2/progress/steering/LwfZerNsRsWE9p3wnzFbYQ/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":0,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":[]}', headers: {} }
      - { partition: 0, offset: 11, timestamp: 1798951650315, key: "2/progress/steering/LwfZerNsRsWE9p3wnzFbYQ/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":0,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":[]}', headers: {} }
      - { partition: 0, offset: 12, timestamp: 1798951654473, key: "2/progress/steering/SpquA0dcTOGOlK5NuEIgYA",
          value: '{"dlq":"orders.dlq","topic":"orders","groupId":"billing","action":"PAUSE","principal":"alice","reason":"Year-end closing","rate":null,"total":0,"partitions":[],"selection":{}}', headers: {} }
      - { partition: 0, offset: 13, timestamp: 1798951654591, key: "2/progress/steering/SpquA0dcTOGOlK5NuEIgYA/answer/o8Pu7OnaRjO5X1ExOAbQVA",
          value: '{"taken":0,"members":["consumer-billing-4-a248654d-c885-46ef-9954-ea78dfa7c400","consumer-billing.retry-5-e2d2c22c-c5be-4449-afa6-d807a837f3a3"],"finished":[]}', headers: {} }
  - name: orders.retry-0
    id: "twg8ncBMQRmNdt77VRqzqA"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951643958, key: "c",
          value: "doomed-waiting-for-third", headers: { trace-id: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d9dfab2a", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d9dfab2a", kafka_dlq-first-failure: "0x000001a2d9dfab32", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da1699b3" } }
      - { partition: 0, offset: 1, timestamp: 1798951643971, key: "e",
          value: "waiting-for-second", headers: { trace-id: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000004", kafka_original-timestamp: "0x000001a2d9dfab38", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d9dfab38", kafka_dlq-first-failure: "0x000001a2d9dfab42", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da1699c3" } }
      - { partition: 0, offset: 2, timestamp: 1798951643976, key: "f",
          value: "waiting-until-mended", headers: { trace-id: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000005", kafka_original-timestamp: "0x000001a2d9dfab41", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d9dfab41", kafka_dlq-first-failure: "0x000001a2d9dfab48", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2da1699c9" } }
      - { partition: 0, offset: 3, timestamp: 1798951649881, key: "c",
          value: "doomed-waiting-for-third", headers: { trace-id: "0x00ff", kafka_original-topic: "orders", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d9dfab2a", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "billing", retry_topic-original-timestamp: "0x01a2d9dfab2a", kafka_dlq-first-failure: "0x000001a2d9dfab32", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000003", retry_topic-backoff-timestamp: "0x01a2da16b0cf" } }
  - name: parcels
    id: "Czm430CnSiemuZFBctXP8A"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951644003, key: "a", value: "dead-pending", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 1, timestamp: 1798951644013, key: "b", value: "dead-edited", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 2, timestamp: 1798951644021, key: "c", value: "dead-discarded", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 3, timestamp: 1798951644028, key: "d", value: "dead-again", headers: { trace-id: "0x00ff" } }
      - { partition: 0, offset: 4, timestamp: 1798951644036, key: "e", value: "dead-replayed", headers: { trace-id: "0x00ff" } }
  - name: parcels.dlq
    id: "hp9TF7fNT9ijlbcmtTQDzQ"
    partitions: 1
    records:
      - { partition: 0, offset: 0, timestamp: 1798951644065, key: "a",
          value: "dead-pending", headers: { trace-id: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000000", kafka_original-timestamp: "0x000001a2d9dfab63", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d9dfab63", kafka_dlq-first-failure: "0x000001a2d9dfab71", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d9dfab72" } }
      - { partition: 0, offset: 1, timestamp: 1798951644065, key: "b",
          value: "dead-edited", headers: { trace-id: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000001", kafka_original-timestamp: "0x000001a2d9dfab6d", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d9dfab6d", kafka_dlq-first-failure: "0x000001a2d9dfab76", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d9dfab77" } }
      - { partition: 0, offset: 2, timestamp: 1798951644065, key: "c",
          value: "dead-discarded", headers: { trace-id: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000002", kafka_original-timestamp: "0x000001a2d9dfab75", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d9dfab75", kafka_dlq-first-failure: "0x000001a2d9dfab7d", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d9dfab7e" } }
      - { partition: 0, offset: 3, timestamp: 1798951644065, key: "d",
          value: "dead-again", headers: { trace-id: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000003", kafka_original-timestamp: "0x000001a2d9dfab7c", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d9dfab7c", kafka_dlq-first-failure: "0x000001a2d9dfab84", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d9dfab85" } }
      - { partition: 0, offset: 4, timestamp: 1798951644065, key: "e",
          value: "dead-replayed", headers: { trace-id: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000004", kafka_original-timestamp: "0x000001a2d9dfab84", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d9dfab84", kafka_dlq-first-failure: "0x000001a2d9dfab90", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d9dfab91" } }
      - { partition: 0, offset: 5, timestamp: 1798951650575, key: "d",
          value: "dead-again", headers: { trace-id: "0x00ff", kafka_original-topic: "parcels", kafka_original-partition: "0x00000000", kafka_original-offset: "0x0000000000000003", kafka_original-timestamp: "0x000001a2d9dfab7c", kafka_original-timestamp-type: "CreateTime", kafka_dlt-original-consumer-group: "shipping", retry_topic-original-timestamp: "0x01a2d9dfab7c", kafka_dlq-replays: "0x00000001", kafka_dlq-first-failure: "0x000001a2d9dfab84", kafka_dlq-previous: "0:3", kafka_dlq-earlier-attempts: "0x00000001", kafka_exception-fqcn: "org.springframework.kafka.listener.ListenerExecutionFailedException", kafka_exception-cause-fqcn: "java.lang.IllegalStateException", kafka_exception-message: "Declined", kafka_exception-stacktrace: "java.lang.IllegalStateException: Declined\n\tat io.github.asyncapikafka.stored.MakeDumpTests$Shop.handle(MakeDumpTests.java:64)\n\t... 29 more\n", retry_topic-attempts: "0x00000002", retry_topic-backoff-timestamp: "0x01a2d9dfc50c" } }
  - name: parcels.journal
    id: "urWOaw2vTti6byf5Ls9OMA"
    partitions: 1
    config: { cleanup.policy: compact, message.timestamp.type: LogAppendTime }
    records:
      - { partition: 0, offset: 0, timestamp: 1798951650515, key: "2/action/hSFtD1yUTuy1Wuc5vsBqCw",
          value: '{"dlq":"parcels.dlq","dlqId":"hp9TF7fNT9ijlbcmtTQDzQ","topic":"parcels","groupId":"shipping","action":"replay","principal":"alice","reason":"The carrier is back","startedAt":"2027-01-03T04:47:30.506490768Z","selection":{"offsets":"0:3-4"}}', headers: {} }
      - { partition: 0, offset: 1, timestamp: 1798951650527, key: "2/progress/hSFtD1yUTuy1Wuc5vsBqCw",
          value: '{"state":"running","records":0,"total":0,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 2, timestamp: 1798951650541, key: "2/progress/origin/parcels.dlq/parcels/shipping",
          value: '{"dlq":"parcels.dlq","topic":"parcels","groupId":"shipping","journalId":"urWOaw2vTti6byf5Ls9OMA","uncertainUntil":0,"version":-1}', headers: {} }
      - { partition: 0, offset: 3, timestamp: 1798951650585, key: "2/marks/hSFtD1yUTuy1Wuc5vsBqCw/0/0",
          value: '{"dlqId":"hp9TF7fNT9ijlbcmtTQDzQ","partition":0,"start":0,"bitmap":"EA=="}', headers: {} }
      - { partition: 0, offset: 4, timestamp: 1798951650592, key: "2/progress/hSFtD1yUTuy1Wuc5vsBqCw",
          value: '{"state":"running","records":2,"total":2,"succeeded":1,"failed":1,"problem":null}', headers: {} }
      - { partition: 0, offset: 5, timestamp: 1798951650600, key: "2/marks/hSFtD1yUTuy1Wuc5vsBqCw/0/0",
          value: '{"dlqId":"hp9TF7fNT9ijlbcmtTQDzQ","partition":0,"start":0,"bitmap":"GA=="}', headers: {} }
      - { partition: 0, offset: 6, timestamp: 1798951650603, key: "2/end/hSFtD1yUTuy1Wuc5vsBqCw",
          value: '{"state":"done","records":2,"total":2,"succeeded":1,"failed":1,"problem":null}', headers: {} }
      - { partition: 0, offset: 7, timestamp: 1798951650635, key: "2/action/xJ4auyzNQJGTY4E8fYNONw",
          value: '{"dlq":"parcels.dlq","dlqId":"hp9TF7fNT9ijlbcmtTQDzQ","topic":"parcels","groupId":"shipping","action":"replay","principal":"bob","reason":"Wrong postcode","startedAt":"2027-01-03T04:47:30.634476848Z","selection":{"offsets":"0:1"},"value":"Y29ycmVjdGVk"}', headers: {} }
      - { partition: 0, offset: 8, timestamp: 1798951650639, key: "2/progress/xJ4auyzNQJGTY4E8fYNONw",
          value: '{"state":"running","records":0,"total":0,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 9, timestamp: 1798951650692, key: "2/marks/xJ4auyzNQJGTY4E8fYNONw/0/0",
          value: '{"dlqId":"hp9TF7fNT9ijlbcmtTQDzQ","partition":0,"start":0,"bitmap":"Ag=="}', headers: {} }
      - { partition: 0, offset: 10, timestamp: 1798951650696, key: "2/progress/xJ4auyzNQJGTY4E8fYNONw",
          value: '{"state":"running","records":1,"total":1,"succeeded":1,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 11, timestamp: 1798951650697, key: "2/end/xJ4auyzNQJGTY4E8fYNONw",
          value: '{"state":"done","records":1,"total":1,"succeeded":1,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 12, timestamp: 1798951650716, key: "2/action/8lbt3PH9RDaGHbrADR53mA",
          value: '{"dlq":"parcels.dlq","dlqId":"hp9TF7fNT9ijlbcmtTQDzQ","topic":"parcels","groupId":"shipping","action":"discard","principal":"bob","reason":"Test parcel","startedAt":"2027-01-03T04:47:30.715464158Z","selection":{"offsets":"0:2"}}', headers: {} }
      - { partition: 0, offset: 13, timestamp: 1798951650720, key: "2/progress/8lbt3PH9RDaGHbrADR53mA",
          value: '{"state":"running","records":0,"total":0,"succeeded":0,"failed":0,"problem":null}', headers: {} }
      - { partition: 0, offset: 14, timestamp: 1798951650733, key: "2/marks/8lbt3PH9RDaGHbrADR53mA/0/0",
          value: '{"dlqId":"hp9TF7fNT9ijlbcmtTQDzQ","partition":0,"start":0,"bitmap":"BA=="}', headers: {} }
      - { partition: 0, offset: 15, timestamp: 1798951650737, key: "2/end/8lbt3PH9RDaGHbrADR53mA",
          value: '{"state":"done","records":1,"total":1,"succeeded":0,"failed":0,"problem":null}', headers: {} }
