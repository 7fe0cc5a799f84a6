<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>io.github.asyncapikafka</groupId>
		<artifactId>asyncapi-kafka-build</artifactId>
		<version>0.1.0</version>
	</parent>

	<artifactId>asyncapi-kafka-spring-boot-starter</artifactId>
	<name>AsyncAPI Kafka Spring Boot Starter</name>
	<description>Starter for Kafka topics, retries and dead letters from an AsyncAPI document</description>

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
</project>
