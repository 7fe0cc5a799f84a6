<?xml version="1.0" encoding="UTF-8"?>
<!-- Spring Boot's default levels, written to a file, so that contenders pay for what they log. -->
<configuration>
	<appender name="file" class="ch.qos.logback.core.FileAppender">
		<file>target/benchmark.log</file>
		<encoder>
			<pattern>%d %-5level [%thread] %logger{39}: %msg%n</pattern>
		</encoder>
	</appender>
	<root level="INFO">
		<appender-ref ref="file"/>
	</root>
</configuration>
