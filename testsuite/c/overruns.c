// check: -D 'CALL=strcpy(user.name,"1234567")' => safe
// check: -D 'CALL=strcpy(user.name,"12345678")' => memory
// says: member array
// check: -D 'CALL=strcat(user.name,"12345")' => safe
// check: -D 'CALL=strcat(user.name,"123456")' => memory
// check: -D CALL=memset(user.name+2,0,6) => safe
// check: -D CALL=memset(user.name+2,0,7) => memory
// check: -D CALL=memcpy(&user.name[4],text,5) => memory
// check: -D CALL=memcpy(text,user.name,9) => memory
// check: -D CALL=memset(&user,0,sizeof(user)) => safe
// check: -D 'CALL=snprintf(user.name,20,"%d",1234567)' => safe
// check: -D 'CALL=snprintf(user.name,20,"%d",12345678)' => memory
// check: -D 'CALL=sscanf(text,"%7s",user.name)' => safe
// check: -D 'CALL=sscanf(text,"%8s",user.name)' => memory
// check: -D CALL=memmove(text+1,text,4) => safe
// check: -D CALL=memcpy(text+4,text,4) => safe
// check: -D CALL=memcpy(text+3,text,4) => memory
// says: overlap
// check: -D CALL=strcpy(text,text+1) => memory
// check: -D CALL=rows[0][size-1]=1 => safe
// check: -D CALL=rows[0][size]=1 => memory
// check: -D CALL=assert(&rows[2][0]-&rows[0][0]==6) => safe
#include <assert.h>
#include <stdio.h>
#include <string.h>

struct { char name[8]; char more[16]; } user = {"ab"};
char text[] = "abcdefghijk";
int size = 3;

int main(void) {
  int rows[2][size];
  CALL;
}
