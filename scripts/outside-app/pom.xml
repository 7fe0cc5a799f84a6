<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project. check-release copies it out of the checkout and fills in the versions. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>org.springframework.boot</groupId>
		<artifactId>spring-boot-starter-parent</artifactId>
		<version>BOOT_VERSION</version>
		<relativePath/>
	</parent>

	<groupId>shop</groupId>
	<artifactId>billing</artifactId>
	<version>1</version>

	<dependencies>
		<dependency>
			<groupId>io.github.asyncapikafka</groupId>
			<artifactId>asyncapi-kafka-spring-boot-starter</artifactId>
			<version>STARTER_VERSION</version>
		</dependency>
	</dependencies>

	<build>
		<plugins>
			<plugin>
				<groupId>org.springframework.boot</groupId>
				<artifactId>spring-boot-maven-plugin</artifactId>
			</plugin>
		</plugins>
	</build>

	<profiles>
		<profile>
			<id>plain</id>
		</profile>
		<profile>
			<id>actuator</id>
			<dependencies>
				<dependency>
					<groupId>org.springframework.boot</groupId>
					<artifactId>spring-boot-starter-actuator</artifactId>
				</dependency>
			</dependencies>
		</profile>
		<profile>
			<id>web</id>
			<dependencies>
				<dependency>
					<groupId>org.springframework.boot</groupId>
					<artifactId>spring-boot-starter-webmvc</artifactId>
				</dependency>
			</dependencies>
		</profile>
		<profile>
			<id>aot</id>
			<build>
				<plugins>
					<plugin>
						<groupId>org.springframework.boot</groupId>
						<artifactId>spring-boot-maven-plugin</artifactId>
						<executions>
							<execution>
								<id>process-aot</id>
								<goals>
									<goal>process-aot</goal>
								</goals>
								<configuration>
									<!-- No run has this name, so the topics must follow the runtime's properties. -->
									<arguments>
										<argument>--run=build</argument>
									</arguments>
								</configuration>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
	</profiles>
</project>
