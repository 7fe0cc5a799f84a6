<?xml version="1.0" encoding="UTF-8"?>
<configuration>
	<appender name="console" class="ch.qos.logback.core.ConsoleAppender">
		<encoder>
			<pattern>%replace(%-8logger{0}){'^', '  '} %msg%n</pattern>
		</encoder>
	</appender>
	<logger name="com.example.orders" level="INFO"/>
	<root level="ERROR">
		<appender-ref ref="console"/>
	</root>
</configuration>
