<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>io.github.asyncapikafka</groupId>
		<artifactId>asyncapi-kafka-build</artifactId>
		<version>0.3.0</version>
	</parent>

	<artifactId>benchmark</artifactId>
	<name>AsyncAPI Kafka Benchmark</name>
	<description>Measures the starter against plain Spring Kafka</description>

	<dependencies>
		<dependency>
			<groupId>io.github.asyncapikafka</groupId>
			<artifactId>asyncapi-kafka-spring-boot-autoconfigure</artifactId>
			<version>${project.version}</version>
		</dependency>
		<dependency>
			<groupId>io.github.asyncapikafka</groupId>
			<artifactId>test-fixtures</artifactId>
			<version>${project.version}</version>
		</dependency>
		<dependency>
			<groupId>org.springframework</groupId>
			<artifactId>spring-web</artifactId>
		</dependency>
		<dependency>
			<groupId>com.networknt</groupId>
			<artifactId>json-schema-validator</artifactId>
		</dependency>

		<!-- Contenders pay for health and meters, as they would in production. -->
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-actuator-autoconfigure</artifactId>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-health</artifactId>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-micrometer-metrics</artifactId>
		</dependency>
		<dependency>
			<groupId>io.micrometer</groupId>
			<artifactId>micrometer-core</artifactId>
		</dependency>
		<dependency>
			<groupId>org.apache.kafka</groupId>
			<artifactId>kafka-streams</artifactId>
		</dependency>
		<dependency>
			<groupId>io.confluent.parallelconsumer</groupId>
			<artifactId>parallel-consumer-core</artifactId>
			<version>0.5.3.3</version>
		</dependency>
	</dependencies>

	<profiles>
		<profile>
			<id>demo</id>
			<properties>
				<maven.main.skip>true</maven.main.skip>
			</properties>
		</profile>
		<profile>
			<id>benchmark</id>
			<properties>
				<sections>all</sections>
				<rounds>3</rounds>
				<without>none</without>
			</properties>
			<build>
				<plugins>
					<plugin>
						<artifactId>maven-dependency-plugin</artifactId>
						<version>3.9.0</version>
						<executions>
							<execution>
								<!-- The parallel consumer does not run on Kafka 4's clients. -->
								<phase>process-resources</phase>
								<goals>
									<goal>copy</goal>
								</goals>
								<configuration>
									<artifactItems>
										<artifactItem>
											<groupId>org.apache.kafka</groupId>
											<artifactId>kafka-clients</artifactId>
											<version>3.9.1</version>
											<destFileName>peer-kafka-clients.jar</destFileName>
										</artifactItem>
									</artifactItems>
									<outputDirectory>${project.build.directory}</outputDirectory>
								</configuration>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<groupId>org.codehaus.mojo</groupId>
						<artifactId>exec-maven-plugin</artifactId>
						<executions>
							<execution>
								<id>benchmark</id>
								<phase>process-classes</phase>
								<goals>
									<goal>exec</goal>
								</goals>
								<configuration>
									<executable>${java.home}/bin/java</executable>
									<commandlineArgs>-Xms1g -Xmx1g -Drounds=${rounds} -Dwithout=${without} -Dpeer.clients=${project.build.directory}/peer-kafka-clients.jar -Dlogback.configurationFile=benchmark/logback.xml -cp %classpath io.github.asyncapikafka.benchmark.Benchmark ${sections}</commandlineArgs>
								</configuration>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
	</profiles>
</project>
