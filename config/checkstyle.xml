<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
	<module name="NewlineAtEndOfFile"/>
	<module name="FileLength">
		<property name="max" value="500"/>
	</module>
	<module name="TreeWalker">
		<module name="AvoidStarImport"/>
		<module name="RedundantImport"/>
		<module name="UnusedImports"/>
		<module name="IllegalImport">
			<!-- Kafka's broker jars bring Jackson 2 onto the test classpath. -->
			<property name="illegalPkgs" value="sun, com.fasterxml.jackson.core, com.fasterxml.jackson.databind"/>
		</module>
		<module name="NeedBraces"/>
		<module name="EmptyCatchBlock"/>
		<module name="EmptyStatement"/>
		<module name="EqualsHashCode"/>
		<module name="FallThrough"/>
		<module name="ModifierOrder"/>
		<module name="MissingOverride"/>
		<module name="OneStatementPerLine"/>
		<module name="OneTopLevelClass"/>
		<module name="SimplifyBooleanExpression"/>
		<module name="SimplifyBooleanReturn"/>
		<module name="StringLiteralEquality"/>
		<module name="UnusedLocalVariable"/>
		<module name="UpperEll"/>
		<module name="RequireThis">
			<property name="checkMethods" value="false"/>
			<property name="validateOnlyOverlapping" value="false"/>
		</module>
		<module name="TypeName">
			<property name="format" value="^(?!.*(Util|Utils|Manager|Impl)$)[A-Z][a-zA-Z0-9]*$"/>
		</module>
	</module>
</module>
