<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>io.github.asyncapikafka</groupId>
		<artifactId>asyncapi-kafka-build</artifactId>
		<version>0.3.0</version>
	</parent>

	<artifactId>asyncapi-kafka-spring-boot-starter</artifactId>
	<name>AsyncAPI Kafka Spring Boot Starter</name>
	<description>Starter for Kafka topics, retries and dead letters from an AsyncAPI document</description>

	<properties>
		<unpublished>false</unpublished>
		<no-api>true</no-api>
	</properties>

	<dependencies>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-kafka</artifactId>
		</dependency>
		<dependency>
			<groupId>io.github.asyncapikafka</groupId>
			<artifactId>asyncapi-kafka-spring-boot-autoconfigure</artifactId>
			<version>${project.version}</version>
		</dependency>
	</dependencies>

	<build>
		<plugins>
			<plugin>
				<!-- There is no code to document, but repositories ask for the jar. -->
				<artifactId>maven-jar-plugin</artifactId>
				<executions>
					<execution>
						<id>javadoc</id>
						<goals>
							<goal>jar</goal>
						</goals>
						<configuration>
							<classifier>javadoc</classifier>
						</configuration>
					</execution>
				</executions>
			</plugin>
		</plugins>
	</build>
</project>
