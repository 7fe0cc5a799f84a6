<?xml version="1.0" encoding="UTF-8"?>
<configuration>
	<appender name="console" class="ch.qos.logback.core.ConsoleAppender">
		<encoder>
			<pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{30}: %msg%n</pattern>
		</encoder>
	</appender>
	<logger name="io.github.asyncapikafka" level="INFO"/>
	<logger name="kafka" level="ERROR"/>
	<logger name="state.change.logger" level="ERROR"/>
	<logger name="org.apache.kafka" level="ERROR"/>
	<root level="WARN">
		<appender-ref ref="console"/>
	</root>
</configuration>
