<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>io.github.asyncapikafka</groupId>
		<artifactId>asyncapi-kafka-build</artifactId>
		<version>0.3.0</version>
	</parent>

	<artifactId>asyncapi-kafka-cluster</artifactId>
	<name>AsyncAPI Kafka Cluster</name>
	<description>Checks, creates and watches the topics of an AsyncAPI document</description>

	<properties>
		<unpublished>false</unpublished>
	</properties>

	<dependencies>
		<dependency>
			<groupId>io.github.asyncapikafka</groupId>
			<artifactId>asyncapi-kafka-model</artifactId>
			<version>${project.version}</version>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot</artifactId>
		</dependency>
		<dependency>
			<groupId>org.springframework.kafka</groupId>
			<artifactId>spring-kafka</artifactId>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-test</artifactId>
			<scope>test</scope>
		</dependency>
	</dependencies>
</project>
