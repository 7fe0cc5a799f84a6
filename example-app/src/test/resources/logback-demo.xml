<?xml version="1.0" encoding="UTF-8"?>
<configuration>
	<appender name="console" class="ch.qos.logback.core.ConsoleAppender">
		<encoder>
			<pattern>%2(%nopex)%-8logger{0} %msg%n%ex</pattern>
		</encoder>
	</appender>
	<logger name="com.example.orders" level="INFO"/>
	<root level="ERROR">
		<appender-ref ref="console"/>
	</root>
</configuration>
